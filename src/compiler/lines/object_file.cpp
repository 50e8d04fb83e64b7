#include "compiler/lines/object_file.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Target/TargetMachine.h>

void record_block_starts(LLVMTargetMachineRef machine)
{
	reinterpret_cast<llvm::TargetMachine *>(machine)->Options.BBAddrMap = true;
}

namespace
{
struct Place {
	std::string path;
	unsigned line = 0;
	range_kind kind = RANGE_WITHIN_BLOCK;
};

std::map<uint64_t, Place> read_rows(const llvm::object::ObjectFile &object)
{
	std::map<uint64_t, Place> rows;
	auto dwarf = llvm::DWARFContext::create(object);
	for (const auto &unit : dwarf->compile_units()) {
		const llvm::DWARFDebugLine::LineTable *table = dwarf->getLineTableForUnit(unit.get());
		if (!table)
			continue;
		for (const llvm::DWARFDebugLine::Row &row : table->Rows) {
			Place &place = rows[row.Address.Address];
			if (row.EndSequence)
				continue;
			place.line = row.Line;
			table->getFileNameByIndex(
				row.File, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
				place.path);
		}
	}
	return rows;
}
} // namespace

uint64_t visit_code_ranges(const char *data, size_t size, void (*visit)(void *, const struct code_range *),
                           void *context)
{
	llvm::ExitOnError checked("internal compiler error: ");
	auto object = checked(llvm::object::ObjectFile::createELFObjectFile({ { data, size }, "kernel" }));
	std::map<uint64_t, Place> rows = read_rows(*object);
	uint64_t end = 0;
	for (const auto &function :
	     checked(llvm::cast<llvm::object::ELFObjectFileBase>(*object).readBBAddrMap())) {
		auto first = rows.find(function.getFunctionAddress());
		bool has_lines = first != rows.end() && !first->second.path.empty();
		for (const auto &block : function.getBBEntries()) {
			uint64_t start = function.getFunctionAddress() + block.Offset;
			Place place = has_lines ? std::prev(rows.upper_bound(start))->second : Place();
			place.kind = has_lines ? RANGE_STARTS_BLOCK : RANGE_IN_LIBRARY;
			rows[start] = place;
			end = std::max(end, start + block.Size);
		}
	}
	for (const auto &[address, place] : rows) {
		code_range range = { address, place.path.c_str(), place.line, place.kind };
		visit(context, &range);
	}
	return end;
}
