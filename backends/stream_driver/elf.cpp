#include "stream_driver/elf.hpp"

#include <polykern/plugin.hpp>

namespace pk::stream_driver {
namespace {

template <class Record>
std::vector<Record> read_table(std::string_view bytes, uint64_t offset, uint64_t count, uint64_t stride) {
  if (count == 0) return {};
  if (stride != sizeof(Record)) damaged("a table's entries have the wrong size");
  std::vector<Record> records(count);
  std::memcpy(records.data(), slice(bytes, offset, count * stride).data(), count * stride);
  return records;
}

class Sections {
 public:
  Sections(std::string_view bytes, const std::vector<Elf64_Shdr>& all) : bytes_(bytes), all_(all) {}

  void check(const Elf64_Shdr& section, uint64_t names_index) const {
    check_name(at(names_index, SHT_STRTAB), section.sh_name);
    // A cubin's attributes and memory name their kernel's section without always saying so.
    const bool names_another = (section.sh_flags & (SHF_INFO_LINK | SHF_ALLOC)) != 0 || section.sh_type == SHT_LOPROC;
    const bool is_data = (section.sh_flags & SHF_EXECINSTR) == 0 && section.sh_type != SHT_DYNSYM;
    if (section.sh_link >= all_.size() || (names_another && is_data && section.sh_info >= all_.size()))
      damaged("a section links to one that does not exist");
    // Vendors' own kinds of section may reserve memory without taking room in the file.
    const bool may_be_absent = section.sh_type >= SHT_LOPROC && (section.sh_flags & SHF_WRITE) != 0;
    if (section.sh_type == SHT_NOBITS) return;
    slice(bytes_, section.sh_offset, may_be_absent ? 0 : section.sh_size);
    if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM) check_symbols(section);
    if (section.sh_type == SHT_REL) check_relocations<Elf64_Rel>(section);
    if (section.sh_type == SHT_RELA) check_relocations<Elf64_Rela>(section);
  }

 private:
  const Elf64_Shdr& at(uint64_t index, uint32_t type) const {
    if (index >= all_.size() || all_[index].sh_type != type) damaged("a table of names is missing");
    return all_[index];
  }

  template <class Record>
  std::vector<Record> entries(const Elf64_Shdr& section) const {
    return read_table<Record>(bytes_, section.sh_offset, section.sh_size / sizeof(Record), section.sh_entsize);
  }

  void check_name(const Elf64_Shdr& names, uint64_t offset) const {
    if (slice(bytes_, names.sh_offset, names.sh_size).find('\0', offset) == std::string_view::npos) {
      damaged("a name lies outside its table");
    }
  }

  void check_symbols(const Elf64_Shdr& section) const {
    const Elf64_Shdr& names = at(section.sh_link, SHT_STRTAB);
    for (const Elf64_Sym& symbol : entries<Elf64_Sym>(section)) {
      check_name(names, symbol.st_name);
      if (symbol.st_shndx >= all_.size() && symbol.st_shndx < SHN_LORESERVE) damaged("a symbol has no section");
    }
  }

  template <class Relocation>
  void check_relocations(const Elf64_Shdr& section) const {
    if (section.sh_info >= all_.size()) damaged("relocations apply to a section that does not exist");
    const uint64_t symbol_count = all_[section.sh_link].sh_size / sizeof(Elf64_Sym);
    for (const Relocation& relocation : entries<Relocation>(section)) {
      if (ELF64_R_SYM(relocation.r_info) >= symbol_count) damaged("a relocation has no symbol");
    }
  }

  std::string_view bytes_;
  const std::vector<Elf64_Shdr>& all_;
};

}  // namespace

void damaged(std::string_view what) {
  throw plugin::Error(PK_ERROR_INVALID_IMAGE, "the image is damaged: " + std::string(what), "build or copy it again");
}

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) damaged("it ends before its contents do");
  return bytes.substr(offset, size);
}

std::vector<Elf64_Shdr> check_elf(std::string_view bytes, uint16_t machine) {
  const auto header = read<Elf64_Ehdr>(bytes, 0);
  if (!is_elf(bytes) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      header.e_machine != machine) {
    throw plugin::Error(PK_ERROR_INVALID_IMAGE, "the image holds code for another kind of device");
  }
  for (const auto& segment : read_table<Elf64_Phdr>(bytes, header.e_phoff, header.e_phnum, header.e_phentsize)) {
    slice(bytes, segment.p_offset, segment.p_filesz);
  }
  auto sections = read_table<Elf64_Shdr>(bytes, header.e_shoff, header.e_shnum, header.e_shentsize);
  if (sections.empty()) damaged("it has no sections");
  for (const Elf64_Shdr& section : sections) Sections(bytes, sections).check(section, header.e_shstrndx);
  return sections;
}

std::vector<Note> notes_of(std::string_view bytes, const std::vector<Elf64_Shdr>& sections) {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  std::vector<Note> notes;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_NOTE) continue;
    const std::string_view contents = slice(bytes, section.sh_offset, section.sh_size);
    for (uint64_t position = 0; position < contents.size();) {
      const auto header = read<Elf64_Nhdr>(contents, position);
      position += sizeof header + padded(header.n_namesz);
      notes.push_back({header.n_type, slice(contents, position, header.n_descsz)});
      position += padded(header.n_descsz);
    }
  }
  return notes;
}

}  // namespace pk::stream_driver
